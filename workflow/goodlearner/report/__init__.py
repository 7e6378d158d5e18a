"""Tables, figures and pages, from long-form rows."""

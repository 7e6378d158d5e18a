"""From summaries to tables, figures and the report."""

"""From sentences to ids, and back."""

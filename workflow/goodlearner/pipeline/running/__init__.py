"""What the Snakefile and its rules call: their inputs, commands and resources, and the terminal display."""

cores: all
scheduler: greedy
rerun-incomplete: true
# A step's folder is named after its description, so neither its rule's text nor its inputs' list matters.
rerun-triggers: [mtime, params]

cores: all
scheduler: greedy
logger: goodlearner
rerun-incomplete: true
# A step's folder is named by its settings and its code's revision, so an edit to a rule changes no result.
rerun-triggers: [mtime, params]

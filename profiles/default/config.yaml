cores: all
scheduler: greedy
logger: goodlearner
rerun-incomplete: true
# The plan decides by content what is made again, and gives such a job a newer input.
rerun-triggers: [mtime]

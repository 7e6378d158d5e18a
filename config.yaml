# Any key here overrides the preset's; docs/keys.md lists them all.

# smoke:  a few updates, to see that everything runs
# laptop: small models that show the effects on two CPU cores
# workstation: mid-sized models on open corpora, for one GPU
# thesis-open: the thesis's models on open corpora
# thesis: the thesis's corpora and models, for a GPU cluster
preset: laptop

# auto, cpu or cuda. With the SLURM profile, auto means cuda.
device: auto

# For --profile profiles/slurm. Where a value is null, SLURM's default applies.
cluster:
  account: null
  partition: null
  gpu_partition: null
  gpu_model: null
  max_minutes: 1440 # the partitions' time limit

# Results go to results/<name>/. The default is the preset's name.
# name: mine

# For example, a second seed, and longer training for Figure 4.4:
# seeds: [1, 2]
# length:
#   recipe: {updates: 3000}

# Account, partitions, GPU type and time limit are under `cluster:` in config.yaml.
# profiles/default applies too, and would win over the same key here.
executor: slurm
jobs: 100
local-cores: 2
keep-going: true
latency-wait: 60

# Long training goes on over many jobs. One that gets no further is given up long before this.
retries: 500

# squeue works with or without an accounting database.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
# So that no shell reads the config a second time.
slurm-pass-command-as-script: true

# Small models of one generation share a job, and on a GPU run at once. A job that only checks is short.
group-components:
  small_0: 4
  small_1: 4
  small_2: 4
  small_3: 4
  small_4: 4
  small_5: 4
  checks_0: 16
  checks_1: 16
resources: {model_slots: 4}
set-resource-scopes: {model_slots: local}

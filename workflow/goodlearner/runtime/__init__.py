"""The environments, devices, processes and plug-ins with which a job runs."""

import properties  # noqa: F401 (it seeds hypothesis)
from goodlearner.runtime.warm import keep_warm

keep_warm()

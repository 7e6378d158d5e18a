import os

import properties  # noqa: F401 (it seeds hypothesis)
from goodlearner.runtime.warm import keep_warm

os.environ["GOODLEARNER_ENCODER"] = "none"  # or the tests would download LaBSE
keep_warm()

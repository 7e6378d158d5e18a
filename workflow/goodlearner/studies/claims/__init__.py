"""The thesis's answers to its research questions, as tests on our scores."""

from goodlearner.studies.claims import forgetting, generalisation, modularity

CLAIMS = [*generalisation.CLAIMS, *forgetting.CLAIMS, *modularity.CLAIMS]

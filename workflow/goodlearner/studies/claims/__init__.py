"""The thesis's answers to its research questions, and the talk's claims, as tests on our scores."""

from goodlearner.studies.claims import forgetting, generalisation, lengths, modularity, talk

CLAIMS = [*lengths.CLAIMS, *generalisation.CLAIMS, *forgetting.CLAIMS, *modularity.CLAIMS, *talk.CLAIMS]

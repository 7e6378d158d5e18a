"""Each format of corpus, as rows of sentences."""

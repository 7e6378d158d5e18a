# Table 5.1 and Figures 5.2 and 5.3: Welsh to English, with language models of both.
name: monolingual
corpora:
  welsh-english: {languages: [cy, en], train: data/cy-en.tsv}
  welsh: {languages: [cy], train: data/welsh.txt}
  english: {languages: [en], train: data/english.txt}
pretraining:
  corpus: welsh-english
  source_text: welsh
  target_text: english

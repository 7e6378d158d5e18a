# Tables 5.2 to 5.4: learn an old domain, then a new one of the same language pair.
name: domains
corpora:
  news: {languages: [en, de], train: data/news.tsv}
  medicine: {languages: [en, de], train: data/medicine.tsv}
multilingual:
  high: [news]
  low: [medicine]

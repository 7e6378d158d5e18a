# Tables 5.2 to 5.4: learn French, then Welsh. Any number of corpora can be high or low.
name: languages
corpora:
  french: {languages: [en, fr], train: data/en-fr.tsv}
  welsh: {languages: [en, cy], train: data/en-cy.tsv}
multilingual:
  high: [french]
  low: [welsh]

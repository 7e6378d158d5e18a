# The thesis's models, on corpora that need no login. docs/presets.md says what each stands in for.
based_on: thesis
caveat: open corpora in place of CzEng and IWSLT 2018

length: {corpus: opus-cs}
similarity: {corpus: news-commentary, removed: [40000, 80000, 120000, 160000, 200000]} # it is smaller than CzEng's news
entities: {corpus: news-commentary}
pretraining: {corpus: opus-eu}

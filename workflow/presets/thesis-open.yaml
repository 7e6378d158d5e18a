# The thesis's models, on corpora that need no login. The English–Czech studies keep its WMT test sets.
based_on: thesis
caveat: open corpora in place of CzEng and IWSLT 2018

length: {corpus: opus-cs} # a million pairs in place of 61 million, so the long bins have far less data
similarity: {corpus: news-commentary, removed: [40000, 80000, 120000, 160000, 200000]} # it is smaller than CzEng's news
entities: {corpus: news-commentary} # political commentary only
pretraining: {corpus: opus-eu} # not TED talks

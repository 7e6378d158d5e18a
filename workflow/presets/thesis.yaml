# The thesis's corpora, and the models of its appendix A. docs/deviations.md lists what differs.

strings: # A.1
  tasks: [copy, push, pop, shift, unshift, reverse]
  bins: [10, 15, 20]
  train_bin: 15
  sizes: &sizes {train: 28000, valid: 1000, test: 1000}
  recipe: &strings
    width: 128
    ffn_width: 512
    heads: 8
    layers: 1
    dropout: 0.3
    label_smoothing: 0.2
    learning_rate: 5.0e-4
    warmup: 4000
    batch_tokens: 4096
    epochs: 100
    select_by: accuracy
  copy_first_updates: 5000

length: # A.2
  corpus: czeng
  subwords: &subwords {method: bpe, size: 30000, moses: true}
  bins: [10, 20, 30, 40, 50, 60, 70, 80, 90, 100]
  train_bins: [10, 20, 30, 40, 50, 60, 70, 80]
  sparse_bins: [70, 80]
  concatenation_bin: 60
  gap_bins: [20, 50]
  example_bins: [10, 30, 60]
  end_bin: 50
  recipe:
    <<: &base
      width: 512
      ffn_width: 2048
      heads: 8
      layers: 6
      dropout: 0.3
      label_smoothing: 0.2
      learning_rate: 5.0e-4
      warmup: 4000
      batch_tokens: 4096
    patience: 10
    updates: 600000 # an epoch of all of CzEng has 243,000
  decoding: &decoding {beam: 4, length_penalty: 0.6}

similarity: # A.3
  corpus: czeng-news
  subwords: *subwords
  methods: [random, lm, lm_per_token, tfidf]
  removed: [50000, 100000, 150000, 200000, 250000]
  controls: [lm, tfidf]
  recipe: &news
    <<: *base
    updates: 300000
    validate_every: 10000
  decoding: *decoding

entities: # A.3
  corpus: czeng-news
  subwords: *subwords
  tagger: download:nametag-english/english-conll-140408/english-conll-140408.ner
  name_lengths: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20]
  thresholds: [2, 3, 4, 5, 6, 7, 8]
  controls: true
  recipe: *news
  decoding: *decoding

pretraining: # A.4
  corpus: iwslt18-general
  source_text: wikipedia-eu
  target_text: news-commentary-en
  subwords: {method: sentencepiece, size: 32000}
  recipe:
    <<: *base
    heads: 16
    pre_norm: true
    dropout: 0.1
    learning_rate: 7.49e-4
    warmup: 33500
    batch_tokens: 2048
    validate_every: 5000
    patience: 10
    updates: 600000
    checkpoint: best
    keep_best: 4
  depth: 3
  depths: [1, 2, 3, 4, 5, 6]
  lambdas: [0.002, 0.02, 0.2, 2]
  lm_weights: [0.1, 0.3, 1, 3]
  decoding: {beam: 8, length_penalty: 1.0}

consolidation: # A.5
  lambdas:
    copy: [500, 600, 700, 800, 900, 1000, 1100, 1200, 1300, 1400, 1500]
    reverse: [500, 600, 700, 800, 900, 1000, 1100, 1200, 1300, 1400, 1500, 1600, 1700, 1800, 1900, 2000, 2100, 2200, 2300, 2400, 2500]
  max_length: 20
  sizes: *sizes
  recipe:
    <<: *strings
    heads: 4
    optimizer: sgd
    learning_rate: 0.1
    select_by: ter
    checkpoint: best

multilingual: # A.6
  high: [opus-de, opus-zh]
  low: [opus-br, opus-te]
  subwords: {method: bpe, size: 64000}
  recipe:
    <<: *base
    updates: 200000
    validate_every: 5000
    checkpoint: best
  updates: {joint: 600000}
  strength: {sent: 1800, max: 1800}
  validate_new: true
  decoding: *decoding
  comet: {comet: Unbabel/wmt20-comet-da, comet_qe: Unbabel/wmt20-comet-qe-da}

modular_strings: # A.7
  soft_test: true
  tasks: [push, pop, shift, unshift]
  max_length: 25
  sizes: *sizes
  recipe: *strings
  gating: &gating {budget_weight: 10, anneal_rate: 1.0e-9}
  blocks: &blocks [full, ffn, attn]
  budgets: {hard: &budgets [0, 0.25, 0.5, 0.75, 1], soft: *budgets}

modular_translation: # A.8, with the sizes of A.6
  gating: *gating
  blocks: *blocks
  budgets: {tok: &translation_budgets [0, 0.25, 0.5, 0.75], seq: *translation_budgets}

judgements:
  sentences: 200

heads: # the talk
  corpus: iwslt14
  subwords: {method: bpe, size: 10000, moses: true}
  recipe: {<<: *base, label_smoothing: 0.1, clip_norm: 0, patience: 30, updates: 200000, checkpoint: best}
  subset_sizes: [1, 2, 4]
  e_step_every: [1, 5]
  seeds: [1, 2, 3, 4, 5]
  decoding: *decoding

positions: # not in the thesis
  tasks: [copy, push, pop, shift, unshift, reverse]
  max_offset: 100

# These go beyond the thesis. Their grids come from the laptop preset, and are untuned at this size.
length_remedies:
  string_bins: [5, 10, 15, 20, 50, 100, 250]
  steering: 10

forgetting_remedies:
  strengths:
    ewc: [10, 1000, 100000]
    l2: [0.01, 0.1, 1]
    synaptic_intelligence: [0.1, 10, 1000]
    distillation: [0.3, 3]
    replay: [0.001, 0.01, 0.1]
    ewc_replay: [1, 100]
    modules: [0.5, 0.75]

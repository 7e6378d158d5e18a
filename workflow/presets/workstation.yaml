# Every study on open corpora, with mid-sized models and thin grids: one GPU for a weekend.
# These recipes have not been run. They scale up those of the laptop preset.
based_on: thesis-open
caveat: mid-sized models on open corpora, not the thesis's

# These replace the values below in a section that reads another corpus, or has other subwords.
for_other_corpora:
  length: {bins: auto}
  second_opinion.length: {bins: auto}

strings:
  recipe: &strings {dropout: 0.1, learning_rate: 2.0e-3, warmup: 400, epochs: null, updates: 4000, validate_every: 1000}
  joint_updates: 8000
  copy_first_updates: 1000

length: &length
  subwords: &subwords {method: lossless, size: 8000, moses: false}
  bins: [10, 20, 30, 40, 60]
  train_bins: null
  sparse_bins: null
  concatenation_bin: null
  gap_bins: null
  example_bins: null
  end_bin: null
  recipe: &muon
    <<: &adam # for EWC, whose optimiser carries on into the new task
      width: 512
      ffn_width: 2048
      heads: 8
      layers: 4
      pre_norm: true
      dropout: 0.1
      label_smoothing: 0.1
      learning_rate: 1.0e-3
      warmup: 1000
      batch_tokens: 8192
      updates: 8000
      patience: null
      validate_every: 2000
    optimizer: muon
    schedule: linear
    learning_rate: 2.0e-3
    muon_rate: 0.005
    warmup: 300
    batch_by: target # so that equal updates give every bin's model equally many target tokens
  full_updates: 20000
  valid_size: 1000
  decoding: &decoding {beam: 4, length_penalty: 0.6}

similarity: &similarity
  subwords: *subwords
  removed: [75000, 150000]
  recipe: *muon
  valid_size: 1000

entities:
  subwords: *subwords
  tagger: dslim/bert-base-NER
  test_size: 500
  name_lengths: [2, 4, 6, 8, 10, 12, 16, 20]
  thresholds: [3, 4, 6]
  recipe: *muon
  valid_size: 1000

pretraining: &pretraining
  subwords: *subwords
  recipe: {<<: *muon, validate_every: 1000, checkpoint: best, keep_best: 4}
  language_model_updates: 15000
  back_translation_updates: 20000
  back_translation_size: 1000000
  depth: 2
  depths: [1, 2, 4]
  lambdas: [0.002, 0.02, 0.2, 2]
  lm_weights: [0.03, 0.1, 0.3, 1]
  valid_size: 1000

consolidation:
  lambdas:
    copy: [100, 10000, 1000000, 100000000]
    reverse: [10000, 100000, 1000000, 10000000, 100000000]
  recipe: {<<: *strings, optimizer: adam, select_by: accuracy, validate_every: 250}
  fine_tuning_updates: 1000

multilingual: &multilingual
  subwords: {<<: *subwords, size: 16000}
  recipe: {<<: *adam, updates: 15000, validate_every: 1000, checkpoint: best}
  updates: {joint: 30000, low: 5000, fine_tuning: 3000}
  strength: {sent: 1, max: 1}
  valid_size: 500
  fisher_size: 1000
  validate_new: true
  comet: {comet: null, comet_qe: null}

modular_strings:
  recipe: *strings
  gating: {anneal_rate: 3.7e-7} # it ends near 5, as that of appendix A.7 does
  budgets: {hard: [0.25, 0.5, 0.75], soft: [0.5]}

modular_translation: &modular
  recipe_changes: {optimizer: muon, schedule: linear, learning_rate: 2.0e-3, muon_rate: 0.005, warmup: 300, validate_every: 5000}
  updates: {joint: 15000}
  gating: {budget_weight: 10, anneal_rate: 1.6e-6} # it reaches 0.1 after a fifth of the updates
  blocks: [full, ffn, attn]
  budgets: {tok: [0.5, 0.75], seq: [0.5]}

heads:
  subwords: *subwords
  recipe: {<<: *muon, warmup: 1000, dropout: 0.3, clip_norm: 1.0}
  subset_sizes: [1, 2]
  e_step_every: [5]
  seeds: null
  valid_size: 1000

positions:
  tasks: [copy, pop, reverse]

forgetting_remedies:
  valid_size: 500

second_opinion:
  length: {<<: *length, corpus: multi30k-de, bins: [10, 15, 20, 30], recipe: &short {<<: *muon, dropout: 0.3, updates: 2000}, full_updates: 3000}
  similarity: {<<: *similarity, corpus: multi30k-de, methods: [random, lm, lm_per_token, tfidf], controls: [lm, tfidf], removed: [12000], recipe: *short, decoding: *decoding}
  pretraining:
    <<: *pretraining
    corpus: multi30k-de-low
    source_text: multi30k-en-mono
    target_text: multi30k-de-mono
    subwords: {<<: *subwords, size: 2000}
    recipe: {<<: *short, updates: 1000, validate_every: 250, checkpoint: best, keep_best: 4}
    language_model_updates: 1500
    decoding: *decoding
  multilingual:
    <<: *multilingual
    high: [multi30k-de, multi30k-fr]
    low: [multi30k-cs-low]
    updates: {joint: 6000, fine_tuning: 1000}
    decoding: *decoding
  modular_translation: {<<: *modular, updates: {joint: 4000}, gating: {budget_weight: 10, anneal_rate: 2.2e-5}, budgets: {tok: [0.5]}}

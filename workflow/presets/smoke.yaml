# A few updates on tiny data, to see that every rule runs.
caveat: the numbers mean nothing

# These replace the values below in a section that reads another corpus, or has other subwords.
for_other_corpora:
  length: {bins: auto}
  second_opinion.length: {bins: auto}

strings:
  tasks: [copy, reverse]
  bins: [10, 15, 20]
  train_bin: 15
  sizes: &sizes {train: 200, valid: 20, test: 20}
  recipe: &strings
    <<: &tiny
      width: 16
      ffn_width: 16
      heads: 2
      layers: 1
      dropout: 0.1
      label_smoothing: 0.1
      learning_rate: 1.0e-2
      warmup: 4
      batch_tokens: 256
      updates: 8
      validate_every: 4
    select_by: accuracy

length: &length
  corpus: django
  subwords: &subwords {method: lossless, size: 500}
  bins: [5, 10, 20]
  recipe: {<<: *tiny, batch_by: target}
  valid_size: 20
  decoding: &decoding {beam: 2}

similarity: &similarity
  corpus: django
  subwords: *subwords
  methods: [random, lm, tfidf]
  removed: [100]
  controls: [lm, tfidf]
  recipe: *tiny
  valid_size: 20
  decoding: *decoding

entities:
  corpus: django
  subwords: *subwords
  tagger: dslim/bert-base-NER
  held_out: 15
  name_lengths: [3, 6]
  thresholds: [5]
  controls: true
  made_up_share: 0.5
  recipe: *tiny
  valid_size: 20
  decoding: *decoding

pretraining: &pretraining
  corpus: django-eu
  source_text: django-eu-mono
  target_text: django-en-mono
  subwords: {method: sentencepiece, size: 200}
  recipe: {<<: *tiny, pre_norm: true, checkpoint: best, keep_best: 4}
  back_translation_size: 50
  depth: 1
  depths: [1]
  lambdas: [0.02]
  valid_size: 20
  decoding: *decoding

consolidation:
  lambdas: {copy: [10]}
  max_length: 10
  sizes: *sizes
  recipe: {<<: *strings, optimizer: sgd, select_by: ter, checkpoint: best}

multilingual: &multilingual
  high: [django-de]
  low: [django-br]
  subwords: {method: bpe, size: 500}
  recipe: {<<: *tiny, checkpoint: best}
  updates: {}
  strength: {sent: 10, max: 10}
  valid_size: 20
  fisher_size: 20
  validate_new: true
  test_size: 20
  decoding: *decoding

modular_strings:
  soft_test: true
  tasks: [push, pop]
  max_length: 10
  sizes: *sizes
  recipe: *strings
  gating: &gating {budget_weight: 10, anneal_rate: 0.2, depth: 1}
  blocks: [full]
  controllers: [seq]
  budgets: {hard: [0.5], soft: [0.5]}

modular_translation: &modular_translation
  gating: *gating
  blocks: [full]
  budgets: {tok: [0.5]}

judgements:
  sentences: 5

heads:
  corpus: django
  subwords: {method: bpe, size: 500, moses: true}
  recipe: *tiny
  subset_sizes: [1]
  stacks: [both]
  e_step_every: [2]
  valid_size: 20
  test_size: 20
  decoding: *decoding

positions:
  schemes: [sinusoidal, rotary]
  tasks: [copy]
  max_offset: 5

second_opinion:
  length: {<<: *length, corpus: django-de}
  similarity: {<<: *similarity, corpus: django-de, methods: [lm, tfidf]}
  pretraining: {<<: *pretraining, subwords: *subwords}
  multilingual: {<<: *multilingual, high: [django]}
  modular_translation: *modular_translation

length_remedies:
  ablated: [window]
  string_bins: [10, 15, 20]
  steering: 4

forgetting_remedies:
  tasks: [chain, translation]
  strengths: {ewc: [10], replay: [0.1]}
  task_strengths:
    chain: {l2: [1], synaptic_intelligence: [1], distillation: [1], ewc_replay: [10], modules: [0.5]}
  valid_size: 20

# Small models that show the thesis's effects on two CPU cores. The recipes were tuned on validation data.
caveat: small models, not the thesis's

# These replace the values below in a section that reads another corpus, or has other subwords.
for_other_corpora:
  length: {bins: auto}
  second_opinion.length: {bins: auto}
  entities: {recipe: {max_length: 1024}}

strings:
  tasks: [copy, push, pop, shift, unshift, reverse]
  bins: [10, 15, 20]
  train_bin: 15
  sizes: {train: 28000, valid: 200, test: 1000}
  recipe: &strings
    width: 64
    ffn_width: 64
    heads: 4
    layers: 1
    scale_embedding: false
    dropout: 0
    label_smoothing: 0.1
    learning_rate: 6.0e-3
    warmup: 100
    batch_tokens: 768
    updates: 1500
    validate_every: 300
    select_by: accuracy
  joint_updates: 3000
  copy_first_updates: 400

length: &length
  corpus: software-de-long
  subwords: &subwords {method: lossless, size: 2000}
  bins: [5, 10, 15, 20, 30]
  recipe:
    <<: &muon
      <<: &adam # for the studies of EWC, which the thesis ran with Adam, and chapter 6, which shares their models
        width: 96
        ffn_width: 192
        heads: 4
        layers: 1
        pre_norm: true
        dropout: 0.1
        label_smoothing: 0.1
        learning_rate: 6.0e-3
        warmup: 150
        batch_tokens: 768
        updates: 900
        validate_every: 300
      optimizer: muon
      schedule: linear
      learning_rate: 1.0e-2
      warmup: 50
      dropout: 0
      label_smoothing: 0
    batch_by: target # so that equal updates give every bin's model equally many target tokens
    batch_tokens: 640 # about what 768 hold without their padding
  full_updates: 2100
  valid_size: 300
  decoding: &decoding {beam: 4, length_penalty: 0.6}

similarity: &similarity
  corpus: software-de-long
  subwords: *subwords
  methods: [random, lm, lm_per_token, tfidf]
  removed: [4000, 8000]
  controls: [lm, tfidf]
  recipe: {<<: *muon, validate_every: 900}
  valid_size: 300
  decoding: &longer {<<: *decoding, length_penalty: 1.2} # briefly trained models end too early

entities:
  corpus: software-names
  subwords: {<<: *subwords, size: 1000} # small subwords teach copying sooner
  tagger: dslim/bert-base-NER
  test_size: 250
  held_out: 90
  context_words: [2, 7]
  name_lengths: [2, 4, 6, 8, 10, 12]
  thresholds: [4, 6] # 3 leaves too few pairs for its control to learn copying
  controls: true
  made_up_share: 0.8 # the corpus's own names are too few to teach these models to copy
  recipe: {<<: *muon, max_length: 40, updates: 2000, validate_every: 2000}
  valid_size: 300
  decoding: *longer

pretraining: &pretraining
  corpus: software-de-low
  source_text: software-de-mono
  target_text: software-en-mono
  subwords: {method: lossless, size: 900}
  recipe:
    <<: *muon
    width: 64
    ffn_width: 128
    layers: 2
    dropout: 0.25
    updates: 700
    validate_every: 175
    checkpoint: best
    keep_best: 4
  language_model_updates: 1200
  back_translation_updates: 2000
  back_translation_size: 10500 # three for each real pair, as in the thesis
  depth: 1
  depths: [1, 2]
  lambdas: [0.0002, 0.002, 0.02, 0.2, 2]
  lm_weights: [0.03, 0.1, 0.3, 1, 3]
  decoding: *longer

consolidation:
  lambdas:
    copy: &half_decades [1.0e+4, 3.0e+4, 1.0e+5, 3.0e+5, 1.0e+6, 3.0e+6, 1.0e+7, 3.0e+7, 1.0e+8]
    reverse: *half_decades
  max_length: 12
  sizes: {train: 6000, valid: 300, test: 1000}
  recipe:
    <<: *strings
    updates: 2400
    validate_every: 100
    checkpoint: best
  fine_tuning_updates: 400

multilingual: &multilingual
  high: [software-de, software-zh]
  low: [software-br, software-te]
  subwords: {method: lossless, size: 1500}
  recipe:
    <<: *adam
    width: 64
    ffn_width: 256
    dropout: 0
    learning_rate: 5.0e-3
    updates: 1000
    validate_every: 200
    checkpoint: best
  updates: {joint: 2400, low: 400, fine_tuning: 400}
  strength: {sent: 1, max: 1} # one λ for both, as in the thesis, which makes `max` the weaker
  valid_size: 100
  fisher_size: 300
  test_size: 600
  validate_new: true
  decoding: *longer

modular_strings:
  soft_test: true
  tasks: [push, pop, shift, unshift]
  max_length: 12
  sizes: {train: 6000, valid: 100, test: 500}
  recipe: {<<: *strings, heads: 8, updates: 1500, validate_every: 500}
  gating: {budget_weight: 10, anneal_rate: 2.66e-6} # it ends near 5, as that of appendix A.7 does
  blocks: &blocks [full, ffn, attn]
  budgets: {hard: [0.25, 0.5, 0.75], soft: [0.5]}

modular_translation: &modular_translation
  recipe_changes: {optimizer: muon, schedule: linear, learning_rate: 1.0e-2, warmup: 50, label_smoothing: 0, validate_every: 1600}
  updates: {joint: 1600}
  gating: {budget_weight: 10, anneal_rate: 1.4e-4} # it reaches 0.1 after a fifth of the updates, as in appendix A.8
  blocks: *blocks
  budgets: {tok: [0.5, 0.75], seq: [0.5]}

judgements:
  sentences: 50

heads:
  corpus: software-de
  subwords: *subwords
  recipe: {<<: *muon, warmup: 150, updates: 1500, checkpoint: best} # EM starts after the warm-up
  subset_sizes: [1, 2]
  e_step_every: [5]
  valid_size: 300
  test_size: 1000
  decoding: *decoding

positions:
  tasks: [copy, pop, reverse]
  max_offset: 20

second_opinion:
  length: {<<: *length, corpus: multi30k-de, bins: [10, 15, 20, 25, 35]}
  similarity: {<<: *similarity, corpus: multi30k-de, removed: [12000]}
  pretraining: {<<: *pretraining, corpus: multi30k-de-low, source_text: multi30k-en-mono, target_text: multi30k-de-mono}
  multilingual:
    <<: *multilingual
    high: [multi30k-de, multi30k-fr]
    low: [multi30k-cs-quarter] # `multi30k-cs-low` gives too weak a model for a verdict
    updates: {joint: 2400, low: 1000, fine_tuning: 1000}
  modular_translation: {<<: *modular_translation, budgets: {tok: [0.5]}}

length_remedies:
  string_recipe_changes: &quick {optimizer: muon, schedule: linear, learning_rate: 1.0e-2, warmup: 50, updates: 500, validate_every: 500}
  joint_updates: 1500
  string_bins: [5, 10, 15, 20, 50, 100, 250]
  other_corpora: [software-tr]
  steering: 10

forgetting_remedies:
  strengths:
    ewc: [100, 10000, 1000000]
    l2: [0.1, 10]
    synaptic_intelligence: [10, 10000]
    distillation: [0.3, 3]
    replay: [0.001, 0.01, 0.1]
    ewc_replay: [1, 100]
    modules: [0.25, 0.75]
  task_strengths:
    chain: {ewc: [10, 10000], ewc_replay: [1]}
    translation:
      ewc: [1, 10, 100]
      l2: [0.003, 0.03]
      synaptic_intelligence: [0.3, 3]
      distillation: [0.1, 1]
      replay: [0.001, 0.01, 0.1, 0.3]
      ewc_replay: [0.1, 1]
  replay_share: 0.1
  joint_weight: 3
  chain_recipe_changes: {<<: *quick, warmup: 20, updates: 150, validate_every: 800}
  chain_updates: {copy: 300, reverse: 800}
  valid_size: 300

# The `laptop` config as format 2 saved it, with Adam and Moses. The benchmarks use it.
caveat: small models, not the thesis's
strings:
  tasks: [copy, push, pop, shift, unshift, reverse]
  bins: [10, 15, 20]
  train_bin: 15
  sizes: {train: 28000, valid: 200, test: 1000}
  recipe: {width: 64, ffn_width: 64, heads: 4, layers: 1, scale_embedding: false, dropout: 0, label_smoothing: 0.1,
    learning_rate: 0.006, warmup: 100, batch_tokens: 768, updates: 1500, validate_every: 300, select_by: accuracy}
  joint_updates: 3000
  copy_first_updates: 400
length:
  corpus: software
  subwords: {method: bpe, size: 2000, moses: true}
  bins: [5, 10, 15, 20, 30]
  recipe: {width: 96, ffn_width: 192, heads: 4, layers: 1, pre_norm: true, dropout: 0.1, label_smoothing: 0.1, learning_rate: 0.006,
    warmup: 150, batch_tokens: 768, updates: 900, validate_every: 300}
  full_updates: 2100
  valid_size: 300
  decoding: {beam: 4, length_penalty: 0.6, max_length: 80}
similarity:
  corpus: software
  subwords: {method: bpe, size: 2000, moses: true}
  methods: [random, lm, lm_per_token, tfidf]
  removed: [6000, 12000]
  recipe: {width: 96, ffn_width: 192, heads: 4, layers: 1, pre_norm: true, dropout: 0, label_smoothing: 0.1, learning_rate: 0.006,
    warmup: 150, batch_tokens: 768, updates: 900, validate_every: 900}
  valid_size: 300
  decoding: {beam: 4, length_penalty: 1.2, max_length: 80}
entities:
  corpus: software-names
  subwords: {method: bpe, size: 500, moses: true}
  tagger: dslim/bert-base-NER
  test_size: 250
  held_out: 100
  name_lengths: [2, 4, 6, 8, 10, 12]
  thresholds: [3, 4, 6]
  recipe: {width: 96, ffn_width: 192, heads: 4, layers: 1, pre_norm: true, dropout: 0, label_smoothing: 0.1, learning_rate: 0.004,
    warmup: 200, batch_tokens: 512, updates: 2000, validate_every: 1000, accumulate: 2, max_length: 24}
  valid_size: 300
  decoding: {beam: 4, length_penalty: 1.2, max_length: 80}
pretraining:
  corpus: software-eu
  source_text: software-eu-mono
  target_text: software-en-mono
  subwords: {method: sentencepiece, size: 1000}
  recipe: {width: 64, ffn_width: 128, heads: 4, layers: 2, pre_norm: true, dropout: 0.1, label_smoothing: 0.1, learning_rate: 0.006,
    warmup: 150, batch_tokens: 768, updates: 1000, validate_every: 100, checkpoint: best, keep_best: 4}
  language_model_updates: 1500
  back_translation_updates: 2000
  back_translation_size: 8000
  depth: 1
  depths: [1, 2]
  lambdas: [0.02, 0.5]
  decoding: {beam: 4, length_penalty: 1.0, max_length: 80}
consolidation:
  lambdas:
    copy: [100, 10000, 1000000]
    reverse: [100, 10000, 1000000]
  max_length: 12
  sizes: {train: 6000, valid: 300, test: 1000}
  recipe: {width: 64, ffn_width: 64, heads: 4, layers: 1, scale_embedding: false, dropout: 0, label_smoothing: 0.1,
    learning_rate: 0.006, warmup: 100, batch_tokens: 768, updates: 2400, validate_every: 100, select_by: accuracy,
    checkpoint: best}
  fine_tuning_updates: 400
multilingual:
  high: [software-de, software-zh]
  low: [software-br, software-te]
  subwords: {method: bpe, size: 1500}
  recipe: {width: 64, ffn_width: 256, heads: 4, layers: 1, pre_norm: true, dropout: 0, label_smoothing: 0.1, learning_rate: 0.005,
    warmup: 150, batch_tokens: 768, updates: 1000, validate_every: 200, checkpoint: best}
  updates: {joint: 2000, low: 400, fine_tuning: 400}
  strength: {sent: 1, max: 100}
  valid_size: 100
  fisher_size: 300
  test_size: 300
  decoding: {beam: 4, length_penalty: 0.6, max_length: 80}
modular_strings:
  tasks: [push, pop, shift, unshift]
  max_length: 12
  sizes: {train: 6000, valid: 100, test: 500}
  recipe: {width: 64, ffn_width: 64, heads: 8, layers: 1, scale_embedding: false, dropout: 0, label_smoothing: 0.1,
    learning_rate: 0.006, warmup: 100, batch_tokens: 768, updates: 1500, validate_every: 500, select_by: accuracy}
  gating: {budget_weight: 10, anneal_rate: 7.0e-06}
  blocks: [full, ffn, attn]
  budgets:
    hard: [0.25, 0.5, 0.75]
    soft: [0.5]
modular_translation:
  gating: {budget_weight: 10, anneal_rate: 4.0e-06}
  blocks: [full, ffn, attn]
  budgets:
    tok: [0.5, 0.75]
    seq: [0.5]
judgements: {sentences: 50}
heads:
  corpus: software-de
  subwords: {method: bpe, size: 2000, moses: true}
  recipe: {width: 96, ffn_width: 192, heads: 4, layers: 1, pre_norm: true, dropout: 0.1, label_smoothing: 0.1, learning_rate: 0.006,
    warmup: 150, batch_tokens: 768, updates: 1500, validate_every: 300, checkpoint: best}
  subset_sizes: [1, 2]
  e_step_every: [5]
  valid_size: 300
  test_size: 1000
  decoding: {beam: 4, length_penalty: 0.6, max_length: 80}
positions:
  tasks: [copy, pop, reverse]
  max_offset: 20
preset: laptop
name: laptop
device: auto
cluster: {account: null, partition: null, gpu_partition: null, gpu_model: null, max_minutes: 1440}

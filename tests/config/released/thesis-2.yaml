strings:
  tasks: [copy, push, pop, shift, unshift, reverse]
  bins: [10, 15, 20]
  train_bin: 15
  sizes: {train: 28000, valid: 1000, test: 1000}
  recipe: {width: 128, ffn_width: 512, heads: 8, layers: 1, dropout: 0.3, label_smoothing: 0.2, learning_rate: 0.0005,
    warmup: 4000, batch_tokens: 4096, epochs: 100, select_by: accuracy}
length:
  corpus: czeng
  subwords: {method: bpe, size: 30000, moses: true}
  bins: [10, 20, 30, 40, 50, 60, 70, 80, 90, 100]
  train_bins: [10, 20, 30, 40, 50, 60, 70, 80]
  concatenation_bin: 60
  gap_bins: [20, 50]
  example_bins: [10, 30, 60]
  end_bin: 50
  recipe: {width: 512, ffn_width: 2048, heads: 8, layers: 6, dropout: 0.3, label_smoothing: 0.2, learning_rate: 0.0005,
    warmup: 4000, batch_tokens: 4096, patience: 10}
  decoding: {beam: 4, length_penalty: 0.6, max_length: 200}
similarity:
  corpus: czeng-news
  subwords: {method: bpe, size: 30000, moses: true}
  methods: [random, lm, lm_per_token, tfidf]
  removed: [50000, 100000, 150000, 200000, 250000]
  recipe: {width: 512, ffn_width: 2048, heads: 8, layers: 6, dropout: 0.3, label_smoothing: 0.2, learning_rate: 0.0005,
    warmup: 4000, batch_tokens: 4096, updates: 300000, validate_every: 10000}
  decoding: {beam: 4, length_penalty: 0.6, max_length: 200}
entities:
  corpus: czeng-news
  subwords: {method: bpe, size: 30000, moses: true}
  tagger: download:nametag-english/english-conll-140408/english-conll-140408.ner
  name_lengths: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20]
  thresholds: [2, 3, 4, 5, 6, 7, 8]
  recipe: {width: 512, ffn_width: 2048, heads: 8, layers: 6, dropout: 0.3, label_smoothing: 0.2, learning_rate: 0.0005,
    warmup: 4000, batch_tokens: 4096, updates: 300000, validate_every: 10000}
  decoding: {beam: 4, length_penalty: 0.6, max_length: 200}
pretraining:
  corpus: iwslt18
  source_text: wikipedia-eu
  target_text: news-commentary-en
  subwords: {method: sentencepiece, size: 32000}
  recipe: {width: 512, ffn_width: 2048, heads: 16, layers: 6, dropout: 0.1, label_smoothing: 0.2, learning_rate: 0.000749,
    warmup: 33500, batch_tokens: 2048, pre_norm: true, validate_every: 5000, patience: 10, checkpoint: best, keep_best: 4}
  depth: 3
  depths: [1, 2, 3, 4, 5, 6]
  lambdas: [0.002, 0.02, 0.2, 2]
  decoding: {beam: 8, length_penalty: 1.0, max_length: 200}
consolidation:
  lambdas:
    copy: [500, 600, 700, 800, 900, 1000, 1100, 1200, 1300, 1400, 1500]
    reverse: [500, 600, 700, 800, 900, 1000, 1100, 1200, 1300, 1400, 1500, 1600, 1700, 1800, 1900, 2000, 2100, 2200,
      2300, 2400, 2500]
  max_length: 20
  sizes: {train: 28000, valid: 1000, test: 1000}
  recipe: {width: 128, ffn_width: 512, heads: 4, layers: 1, dropout: 0.3, label_smoothing: 0.2, learning_rate: 0.1,
    warmup: 4000, batch_tokens: 4096, epochs: 100, select_by: ter, optimizer: sgd, checkpoint: best}
multilingual:
  high: [opus-de, opus-zh]
  low: [opus-br, opus-te]
  subwords: {method: bpe, size: 64000}
  recipe: {width: 512, ffn_width: 2048, heads: 8, layers: 6, dropout: 0.3, label_smoothing: 0.2, learning_rate: 0.0005,
    warmup: 4000, batch_tokens: 4096, updates: 200000, validate_every: 5000, checkpoint: best}
  updates: {joint: 600000}
  strength: {sent: 1800, max: 1800}
  decoding: {beam: 4, length_penalty: 0.6, max_length: 200}
  comet: {comet: Unbabel/wmt20-comet-da, comet_qe: Unbabel/wmt20-comet-qe-da}
modular_strings:
  tasks: [push, pop, shift, unshift]
  max_length: 25
  sizes: {train: 28000, valid: 1000, test: 1000}
  recipe: {width: 128, ffn_width: 512, heads: 8, layers: 1, dropout: 0.3, label_smoothing: 0.2, learning_rate: 0.0005,
    warmup: 4000, batch_tokens: 4096, epochs: 100, select_by: accuracy}
  gating: {budget_weight: 10, anneal_rate: 1.0e-09}
  blocks: [full, ffn, attn]
  budgets:
    hard: [0, 0.25, 0.5, 0.75, 1]
    soft: [0, 0.25, 0.5, 0.75, 1]
modular_translation:
  gating: {budget_weight: 10, anneal_rate: 1.0e-09}
  blocks: [full, ffn, attn]
  budgets:
    tok: [0, 0.25, 0.5, 0.75]
    seq: [0, 0.25, 0.5, 0.75]
judgements: {sentences: 200}
heads:
  corpus: iwslt14
  subwords: {method: bpe, size: 10000, moses: true}
  recipe: {width: 512, ffn_width: 2048, heads: 8, layers: 6, dropout: 0.3, label_smoothing: 0.2, learning_rate: 0.0005,
    warmup: 4000, batch_tokens: 4096, patience: 10, checkpoint: best}
  subset_sizes: [1, 2, 4]
  e_step_every: [1, 5]
  seeds: [1, 2, 3, 4, 5]
  decoding: {beam: 4, length_penalty: 0.6, max_length: 200}
positions:
  tasks: [copy, push, pop, shift, unshift, reverse]
  max_offset: 100
preset: thesis
name: thesis
device: auto
cluster: {account: null, partition: null, gpu_partition: null, gpu_model: null, max_minutes: 1440}

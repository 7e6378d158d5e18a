# Mid-sized models on Europarl, for chapter 4's translation studies and section 5.2, on two CPU cores.
# The studies of strings, and those that need more languages, are as under `laptop`.
based_on: laptop
caveat: models for a CPU, far smaller than the thesis's

for_other_corpora:
  length: {train_bins: null, sparse_bins: null, gap_bins: null, example_bins: null, end_bin: null}

length:
  corpus: europarl
  subwords: &subwords {method: lossless, size: 4000}
  bins: [10, 20, 30, 40, 50, 60, 70, 80]
  train_bins: [10, 20, 30, 40, 50, 60]
  sparse_bins: [10] # it has a tenth of the next bin's tokens
  gap_bins: [20, 50]
  example_bins: [20, 40, 60]
  end_bin: 50
  recipe: {width: 192, ffn_width: 512, layers: 3, dropout: 0.1, batch_tokens: 2048, updates: 900, validate_every: 900}
  full_updates: 2000

similarity:
  corpus: europarl-short
  subwords: *subwords
  removed: [25000]
  recipe: &smaller {width: 128, ffn_width: 384, layers: 2, batch_tokens: 2048, updates: 1200, validate_every: 1200}
  decoding: &decoding {length_penalty: 1.0}

entities:
  corpus: europarl-short
  subwords: {<<: *subwords, size: 1000}
  held_out: 150
  context_words: null
  recipe: {<<: *smaller, max_length: 100}

pretraining:
  corpus: europarl-low
  source_text: europarl-en-mono
  target_text: europarl-fr-mono
  subwords: {<<: *subwords, size: 2000}
  recipe: {<<: *smaller, dropout: 0.2, updates: 800, validate_every: 100}
  language_model_updates: 1500
  back_translation_updates: 2000
  back_translation_size: 33000
  pretrained: [target]
  depth: 1
  depths: [1, 2]
  lambdas: [0.002, 0.02, 0.2]
  lm_weights: [0.1, 0.3, 1]
  valid_size: 500
  decoding: *decoding

# Transformer-tiny on Multi30k, from English into German, to compare with Wu et al. (2021):
#   goodlearner run baseline --configfile examples/transformer_tiny.yaml
name: transformer-tiny
caveat: BLEU of lower-cased tokens
corpora:
  multi30k-tokens:
    languages: [en, de]
    train: [download:multi30k-train-en, download:multi30k-train-de]
    valid: [download:multi30k-valid-en, download:multi30k-valid-de]
    test: [download:multi30k-test-en, download:multi30k-test-de]
    shares: {holdout: 0}
    lowercase_tokens: true
length:
  corpus: multi30k-tokens
  subwords: {method: bpe, size: 10000}
  recipe:
    width: 128
    ffn_width: 256
    heads: 4
    layers: 4
    dropout: 0.3
    label_smoothing: 0.1
    learning_rate: 0.005
    muon_rate: 0.01
    warmup: 100
    batch_tokens: 4096
    validate_every: 2000
  full_updates: 6000
  valid_size: null
  decoding: {beam: 5, length_penalty: 1.0}

name: captions
corpora:
  captions:
    languages: [en, cs]
    train: [data/train.en, data/train.cs]
    valid: [data/val.en, data/val.cs]
    test: [data/test_2016_flickr.en, data/test_2016_flickr.cs]
length:
  corpus: captions
similarity: {corpus: captions}
entities: {corpus: captions}

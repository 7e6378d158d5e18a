plugins: [own_positions.py]
seeds: [1, 2, 3]
style: acl
sweep:
  length.recipe.positions: [sinusoidal, {diagonal: {slope: 0.1}}, {diagonal: {slope: 1}}]

version: 1

parameters:
  - {name: slope, start: -0.03}
  - {name: power, start: -4}
  - {name: a1, start: 0.2, range: [0, 10]}
  - {name: b1, start: 0.3, range: [0, 10]}
  - {name: b2, start: 0.2, range: [0, 10]}
  - {name: c1, start: 0.4, range: [0, 10]}
  - {name: c2, start: 0.3, range: [0, 10]}
  - {name: c3, start: 0.2, range: [0, 10]}

channels:
  - {name: diphoton, events: ../diphoton.csv, range: [100, 160], bins: 30}

backgrounds:
  - name: continuum
    free: true
    density:
      shape: choice
      index: function
      parts:
        - {shape: exponential, slope: slope}
        - {shape: power_law, power: power}
        - {shape: bernstein, name: line, coefficients: [1, a1]}
        - {shape: bernstein, name: parabola, coefficients: [1, b1, b2]}
        - {shape: bernstein, name: cubic, coefficients: [1, c1, c2, c3]}

signal:
  density: {shape: gaussian, mean: 125, sigma: 2}
  yield: 45

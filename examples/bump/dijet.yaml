# A search for a narrow resonance in a simulated spectrum of dijet masses.
version: 1

parameters:
  - {name: p1, start: 10}
  - {name: p2, start: 5}
  - {name: energy_scale, mean: 1, width: 0.01}

channels:
  - {name: dijet, data: "dijet.csv:data", observable: "$m_{jj}$ [GeV]"}

backgrounds:
  - name: QCD
    density: (1 - x/13600)^p1 / (x/13600)^p2
    free: true

signal:
  density: {shape: gaussian, mean: mass*energy_scale, sigma: 0.04*mass}
  yield: 300 * exp(-(mass - 2600)/500)
  points:
    mass: {from: 1500, to: 5175, step: 75, unit: GeV}

systematics:
  - {name: luminosity, rate: 2%, samples: signal}

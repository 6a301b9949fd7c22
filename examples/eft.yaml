# A simulated spectrum, and two coefficients of an effective field theory that change it.
# The yield is SM + sum of c_i linear_i + sum of c_i c_j quadratic_ij. The data lie near the prediction for cW = 2.2 and cB = 0.
version: 1

parameters:
  - {name: cW, start: 0, range: [-10, 10]}
  - {name: cB, start: 0, range: [-5, 5]}
poi: [cW, cB]

channels:
  - {name: pT, data: [2331, 1082, 481, 196, 73, 22]}

backgrounds:
  - {name: diboson, weighted: true, histogram: [1840, 910, 395, 148, 47, 12.5]}
  - {name: fakes, weighted: true, histogram: [420, 160, 58, 21, 7.5, 2.6]}

signal:
  - {name: linear_W, scale: cW, weighted: true, histogram: [3.31, 4.1, 3.55, 2.44, 1.34, 0.62]}
  - {name: linear_B, scale: cB, weighted: true, histogram: [294, 124, 37.9, 7.1, -1.5, -1.8]}
  - {name: quadratic_W, scale: cW^2, weighted: true, histogram: [0.265, 0.819, 1.42, 1.79, 1.7, 1.36]}
  - {name: quadratic_B, scale: cB^2, weighted: true, histogram: [18.4, 6.57, 1.42, 0.133, 0.0188, 0.101]}
  - {name: quadratic_WB, scale: cW*cB, weighted: true, histogram: [1.32, 1.39, 0.853, 0.293, -0.107, -0.223]}

systematics:
  - {name: luminosity, rate: 1.7%, samples: [diboson, signal]}
  - {name: fake_rate, rate: 20%, samples: [fakes]}

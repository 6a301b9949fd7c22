# Invented numbers, laid out as a HEPData table.
independent_variables:
- header: {name: Missing momentum, units: GeV}
  values:
  - {low: 200, high: 300}
  - {low: 300, high: 450}
  - {low: 450, high: 700}
dependent_variables:
- header: {name: Events}
  qualifiers: [{name: Process, value: Data}]
  values: [{value: 149}, {value: 51}, {value: 24}]
- header: {name: Events}
  qualifiers: [{name: Process, value: Background}]
  values:
  - {value: 140, errors: [{symerror: 11}]}
  - {value: 55, errors: [{symerror: 6}]}
  - {value: 21, errors: [{symerror: 3}]}

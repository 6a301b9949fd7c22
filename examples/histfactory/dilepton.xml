<!DOCTYPE Channel SYSTEM 'HistFactorySchema.dtd'>
<Channel Name="dilepton" InputFile="dilepton.root">
  <Data HistoName="data"/>
  <StatErrorConfig RelErrorThreshold="0.01" ConstraintType="Poisson"/>
  <Sample Name="signal" HistoName="signal">
    <NormFactor Name="mu" Val="1" Low="0" High="10"/>
  </Sample>
  <Sample Name="drell_yan" HistoName="drell_yan">
    <StatError Activate="True"/>
    <OverallSys Name="drell_yan_theory" High="1.05" Low="0.95"/>
  </Sample>
  <Sample Name="top" HistoName="top">
    <StatError Activate="True"/>
    <OverallSys Name="top_theory" High="1.1" Low="0.9"/>
  </Sample>
  <Sample Name="diboson" HistoName="diboson">
    <StatError Activate="True"/>
  </Sample>
</Channel>

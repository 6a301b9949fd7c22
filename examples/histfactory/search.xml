<!DOCTYPE Combination SYSTEM 'HistFactorySchema.dtd'>
<Combination OutputFilePrefix="search">
  <Input>histfactory/dilepton.xml</Input>
  <Measurement Name="nominal" Lumi="1" LumiRelErr="0.02">
    <POI>mu</POI>
  </Measurement>
  <Measurement Name="exact_luminosity" Lumi="1" LumiRelErr="0.02">
    <POI>mu</POI>
    <ParamSetting Const="True">Lumi</ParamSetting>
  </Measurement>
</Combination>

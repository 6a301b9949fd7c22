// Writes ntuples.root with ROOT itself: root -l -b -q ntuples.C
// In entry i of 300, signed fields hold i%100 - 50, unsigned ones i%100, and real ones (i%100 - 50)/4.
#include <ROOT/RFieldBase.hxx>
#include <ROOT/RNTupleModel.hxx>
#include <ROOT/RNTupleWriter.hxx>
using Type = ROOT::ENTupleColumnType;
std::vector<std::function<void(int)>> setters;

template <class T> void add(ROOT::RNTupleModel &model, std::string name, std::function<void(ROOT::RField<T> &)> adjust = [](auto &) {}) {
  auto field = std::make_unique<ROOT::RField<T>>(name);
  adjust(*field);
  model.AddField(std::move(field));
  auto value = model.GetDefaultEntry().GetPtr<T>(name);
  setters.push_back([=](int i) { *value = std::is_floating_point_v<T> ? (i % 100 - 50) / 4. : std::is_signed_v<T> ? i % 100 - 50 : i % 100; });
}

void write(TFile &file, const char *name, int compression, bool all) {
  setters.clear();
  auto model = ROOT::RNTupleModel::Create();
  add<double>(*model, "real64");
  if (all) {
    add<float>(*model, "real32");
    add<float>(*model, "real16", [](auto &f) { f.SetHalfPrecision(); });
    add<float>(*model, "realTruncated", [](auto &f) { f.SetTruncated(17); });
    add<double>(*model, "realQuantised", [](auto &f) { f.SetQuantized(7, {-16., 15.75}); });
    add<double>(*model, "realTwoWays", [](auto &f) { f.SetColumnRepresentatives({{Type::kReal64}, {Type::kReal32}}); });
    add<std::int8_t>(*model, "signed8");
    add<std::int16_t>(*model, "signed16");
    add<std::int32_t>(*model, "signed32");
    add<std::int64_t>(*model, "signed64");
    add<std::uint8_t>(*model, "unsigned8");
    add<std::uint16_t>(*model, "unsigned16");
    add<std::uint32_t>(*model, "unsigned32");
    add<std::uint64_t>(*model, "unsigned64");
    auto third = model->MakeField<bool>("third");
    auto jets = model->MakeField<std::vector<float>>("jets");
    auto pair = model->MakeField<std::pair<int, float>>("pair");
    auto atomic = model->MakeField<std::atomic<int>>("signedAtomic");
    auto hash = model->MakeField<std::uint64_t>("hash");
    model->MakeField<std::string>("text");
    model->MakeField<std::array<float, 2>>("array");
    model->MakeField<std::bitset<3>>("bitset");
    model->MakeField<std::optional<float>>("optional");
    model->AddProjectedField(std::make_unique<ROOT::RField<ROOT::RNTupleCardinality<std::uint32_t>>>("nJets"), [](auto &) { return "jets"; });
    setters.push_back([=](int i) { *third = i % 3 == 0, jets->resize(i % 4), *pair = {i, -i}, *atomic = i % 100 - 50, *hash = -1; });
  }
  ROOT::RNTupleWriteOptions options;
  options.SetCompression(compression);
  options.SetInitialUnzippedPageSize(64);
  options.SetMaxUnzippedPageSize(512);
  auto writer = ROOT::RNTupleWriter::Append(std::move(model), name, file, options);
  for (int i = 0; i < 300; i++) {
    if (i == 100) writer->CommitCluster(true);
    if (i == 100 && all)
      ROOT::Internal::RFieldRepresentationModifier::SetPrimaryColumnRepresentation(const_cast<ROOT::RFieldBase &>(writer->GetModel().GetConstField("realTwoWays")), 1);
    if (i == 250) writer->CommitCluster();
    if (i == 130 && all) {
      auto updater = writer->CreateModelUpdater();
      updater->BeginUpdate();
      *updater->MakeField<float>("late") = 7;
      updater->CommitUpdate();
    }
    for (auto &set : setters) set(i);
    writer->Fill();
  }
}

void ntuples() {
  TFile file("ntuples.root", "recreate");
  write(file, "split", 505, true);
  write(file, "plain", 0, true); // Without compression, ROOT does not split.
  write(file, "zlib", 101, false);
  write(file, "lzma", 207, false);
  write(file, "lz4", 404, false);
}

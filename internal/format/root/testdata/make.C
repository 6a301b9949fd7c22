// Writes the test files with ROOT itself: root -l -b -q make.C
void write(const char *path, int compression) {
  TFile file(path, "recreate", "", compression);
  std::vector<TH1 *> all = {new TH1C("C", "", 3, 0, 6), new TH1S("S", "", 3, 0, 6), new TH1I("I", "", 3, 0, 6),
                            new TH1L("L", "", 3, 0, 6), new TH1F("F", "", 3, 0, 6), new TH1D("D", "", 3, 0, 6)};
  for (TH1 *h : all)
    for (int cell = 0; cell < 5; cell++) h->SetBinContent(cell, cell - 2);
  all[4]->GetListOfFunctions()->Add(new TF1("line", "pol1"));
  all[5]->GetXaxis()->SetBinLabel(1, "first");

  TH2F plane("plane", "", 2, 0, 2, 3, 0, 30);
  for (int x = 0; x < 4; x++)
    for (int y = 0; y < 5; y++) plane.SetBinContent(x, y, 10 * y + x);
  TProfile profile("profile", "", 3, 0, 6);

  float mass;
  double weight;
  std::vector<float> jets = {1, 2};
  TTree events("events", "");
  events.Branch("mass", &mass);
  events.Branch("weight", &weight);
  events.Branch("jets", &jets);
  for (int i = 0; i < 1000; i++) {
    mass = i % 10;
    weight = 0.5;
    events.Fill();
  }

  file.mkdir("SR")->cd();
  double edges[] = {0, 1, 10};
  TH1D weighted("weighted", "", 2, edges);
  weighted.Fill(0.5, 2);
  file.Write();
  weighted.Fill(5, 3);
  weighted.Fill(50, 4);
  weighted.Write();
}

// AutoSave leaves the last baskets inside the tree's own record.
void trees() {
  TFile file("trees.root", "recreate", "", 101);
  bool O = true; char B = -100; unsigned char b = 200; short S = -30000; unsigned short s = 60000;
  int I = -2000000000; unsigned i = 4000000000; Long64_t L = -1e12; ULong64_t l = 1e19; float F = 0.5; double D = 0.1;
  float pair[2] = {1, 2};
  TTree types("types", "");
  std::map<std::string, void *> all = {{"O", &O}, {"B", &B}, {"b", &b}, {"S", &S}, {"s", &s}, {"I", &I},
                                       {"i", &i}, {"L", &L}, {"l", &l}, {"F", &F}, {"D", &D}};
  for (auto [name, address] : all) types.Branch(name.c_str(), address, (name + "/" + name).c_str(), 2000);
  types.Branch("pair", pair, "pair[2]/F", 2000);
  float half = -2.5; double ranged = 3;
  types.Branch("f", &half, "f/f", 2000);
  types.Branch("d", &ranged, "d/d[0,8,10]", 2000);
  types.SetWeight(0.25);
  TNtuple tuple("tuple", "", "x:y");
  for (int entry = 0; entry < 3000; entry++) {
    types.Fill();
    tuple.Fill(1, 2);
  }
  types.AutoSave();
  tuple.Write();
}

void make() {
  trees();
  write("lz4.root", 404);
  write("lzma.root", 207);
  write("zlib.root", 101);
  write("zstd.root", 505);
}

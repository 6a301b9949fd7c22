// Writes containers.root with ROOT itself: root -l -b -q containers.C
TH1D *holding(const char *name, double contents) {
  auto h = new TH1D(name, "", 1, 0, 1);
  h->SetBinContent(1, contents);
  return h;
}

void containers() {
  TH1::AddDirectory(false);
  TFile file("containers.root", "recreate");
  TObjArray inner;
  inner.SetName("inner");
  inner.AddAtAndExpand(holding("deep", 2), 3);
  auto labelled = new TH1F("labelled", "", 2, 0, 2);
  labelled->Fill("ee", 3);
  TList list;
  for (TObject *o : std::vector<TObject *>{holding("first", 1), new TObjString("text"), &inner, labelled, holding("twice", 4),
                                           holding("twice", 5), new TProfile("profile", "", 1, 0, 1)})
    list.Add(o);
  file.mkdir("SR")->WriteObject(&list, "list");

  THStack stack("stack", "");
  auto top = holding("top", 6);
  stack.Add(top, "hist");
  stack.Add(holding("qcd", 7));
  stack.Write();
  top->Write();
  THStack("empty", "").Write();

  TCanvas canvas("canvas");
  canvas.Divide(2);
  canvas.cd(1);
  stack.Draw();
  canvas.cd(2)->DrawFrame(0, 0, 1, 1);
  auto data = holding("data", 8);
  data->Draw("same");
  data->Draw("E same");
  gPad->BuildLegend();
  canvas.Write();

  auto average = holding("average", 1), normalised = holding("normalised", 1);
  average->SetBit(TH1::kIsAverage);
  average->Write();
  normalised->SetNormFactor(50);
  normalised->Write();
  TH1S full("full", "", 1, 0, 1);
  for (int i = 0; i < 40000; i++) full.Fill(0.5);
  full.Write();
  TH1D("unfilled", "", 2, 0, 0).Write();

  TTree byBranch("byBranch", "");
  float x = 0;
  byBranch.Branch("x", &x)->Fill();
  byBranch.Write();
  list.Clear("nodelete");
}

// Writes saved.root with ROOT itself: root -l -b -q saved.C
void saved() {
  TFile file("saved.root", "recreate");
  auto book = [](const char *name, double first, double second, const char *a = nullptr, const char *b = nullptr) {
    auto h = new TH1D(name, "", 2, 0, 2);
    h->SetBinContent(1, first);
    h->SetBinContent(2, second);
    if (a) {
      h->GetXaxis()->SetBinLabel(1, a);
      h->GetXaxis()->SetBinLabel(2, b);
    }
    return h;
  };
  book("data_obs", 33, 12);
  book("s", 1, 3)->SetBinContent(3, 4);
  book("b", 30, 10, "ee", "mumu");
  book("b_xUp", 11, 31, "mumu", "ee");
  book("swapped", 3, 1, "mumu", "ee");
  book("zoomed", 1, 3)->GetXaxis()->SetRange(2, 2);
  file.Write();
}

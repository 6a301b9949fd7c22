// Writes labels.root with ROOT itself: root -l -b -q labels.C
void labels() {
  TFile file("labels.root", "recreate");
  TH1D grown("grown", "", 2, 0, 2); // The third label doubles the axis.
  grown.Fill("mumu", 2);
  grown.Fill("ee", 3);
  grown.Fill("emu", 4);

  TH1F jets("jets", "", 3, 0, 3); // A label as decoration.
  jets.GetXaxis()->SetBinLabel(2, "one");
  jets.Fill(1);

  TH2D plane("plane", "", 2, 0, 20, 3, 0, 3);
  plane.Fill(5, "mumu", 1);
  plane.Fill(15, "ee", 2);

  TH2D covariance("covariance", "", 2, 0, 2, 2, 0, 2); // Its axes get the labels in different orders.
  covariance.Fill("ee", "emu", 1);
  covariance.Fill("emu", "ee", 1);
  covariance.Fill("ee", "ee", 16);
  covariance.Fill("emu", "emu", 25);
  covariance.Fill("mumu", "mumu", 9);

  TH1F zoomed("zoomed", "", 5, 0, 5), unzoomed("unzoomed", "", 5, 0, 5);
  zoomed.GetXaxis()->SetRangeUser(1, 4);
  unzoomed.GetXaxis()->SetRange(2, 3);
  unzoomed.GetXaxis()->SetRange();
  file.Write();
}

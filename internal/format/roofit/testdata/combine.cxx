// Classes with the names and the members of Combine's, for make.py. They only hold their arguments.
#include <RooAbsPdf.h>
#include <RooListProxy.h>
#include <RooRealProxy.h>

#include <string>
#include <utility>
#include <vector>

using Numbers = std::vector<double>;
using Pairs = std::vector<std::pair<double, double>>;

#define HOLDER(Class) \
  Class() {} \
  TObject *clone(const char *name) const override { return new Class(*this, name); } \
  double evaluate() const override { return 1; }
#define ONE(member, i) member(#member, "", this, static_cast<RooAbsReal &>(a[i]))
#define LIST(member) member(#member, "", this)
#define COPY(member) member(#member, this, o.member)

struct RooDoubleCBFast : RooAbsPdf {
  RooRealProxy x, mean, width, alpha1, n1, alpha2, n2;
  RooDoubleCBFast(const char *name, const RooArgList &a)
    : RooAbsPdf(name, ""), ONE(x, 0), ONE(mean, 1), ONE(width, 2), ONE(alpha1, 3), ONE(n1, 4), ONE(alpha2, 5), ONE(n2, 6) {}
  RooDoubleCBFast(const RooDoubleCBFast &o, const char *name)
    : RooAbsPdf(o, name), COPY(x), COPY(mean), COPY(width), COPY(alpha1), COPY(n1), COPY(alpha2), COPY(n2) {}
  HOLDER(RooDoubleCBFast)
  ClassDefOverride(RooDoubleCBFast, 1)
};

template <int N> struct RooBernsteinFast : RooAbsPdf {
  RooRealProxy _x;
  RooListProxy _coefList;
  RooBernsteinFast(const char *name, const RooArgList &a, const RooArgList &coefficients) : RooAbsPdf(name, ""), ONE(_x, 0), LIST(_coefList) {
    _coefList.add(coefficients);
  }
  RooBernsteinFast(const RooBernsteinFast &o, const char *name) : RooAbsPdf(o, name), COPY(_x), COPY(_coefList) {}
  HOLDER(RooBernsteinFast)
  ClassDefOverride(RooBernsteinFast, 1)
};
template struct RooBernsteinFast<2>;

struct RooParametricHist : RooAbsPdf {
  RooRealProxy x;
  RooListProxy pars;
  Numbers bins;
  RooParametricHist(const char *name, const RooArgList &a, const RooArgList &contents, Numbers edges)
    : RooAbsPdf(name, ""), ONE(x, 0), LIST(pars), bins(edges) {
    pars.add(contents);
  }
  RooParametricHist(const RooParametricHist &o, const char *name) : RooAbsPdf(o, name), COPY(x), COPY(pars), bins(o.bins) {}
  HOLDER(RooParametricHist)
  ClassDefOverride(RooParametricHist, 2)
};

struct RooSpline1D : RooAbsReal {
  RooRealProxy xvar_;
  Numbers x_, y_;
  std::string type_;
  RooSpline1D(const char *name, const RooArgList &a, Numbers x, Numbers y, const char *type)
    : RooAbsReal(name, ""), ONE(xvar_, 0), x_(x), y_(y), type_(type) {}
  RooSpline1D(const RooSpline1D &o, const char *name) : RooAbsReal(o, name), COPY(xvar_), x_(o.x_), y_(o.y_), type_(o.type_) {}
  HOLDER(RooSpline1D)
  ClassDefOverride(RooSpline1D, 1)
};

struct ProcessNormalization : RooAbsReal {
  double nominalValue_ = 0;
  Numbers logKappa_;
  RooListProxy thetaList_;
  Pairs logAsymmKappa_;
  RooListProxy asymmThetaList_, otherFactorList_;
  // The arguments are a symmetric nuisance, an asymmetric one and a factor.
  ProcessNormalization(const char *name, const RooArgList &a, double nominal, double kappa, double down, double up)
    : RooAbsReal(name, ""), nominalValue_(nominal), logKappa_{log(kappa)}, LIST(thetaList_), logAsymmKappa_{{log(down), log(up)}},
      LIST(asymmThetaList_), LIST(otherFactorList_) {
    thetaList_.add(a[0]);
    asymmThetaList_.add(a[1]);
    otherFactorList_.add(a[2]);
  }
  ProcessNormalization(const ProcessNormalization &o, const char *name)
    : RooAbsReal(o, name), nominalValue_(o.nominalValue_), logKappa_(o.logKappa_), COPY(thetaList_), logAsymmKappa_(o.logAsymmKappa_),
      COPY(asymmThetaList_), COPY(otherFactorList_) {}
  HOLDER(ProcessNormalization)
  ClassDefOverride(ProcessNormalization, 1)
};

#ifdef __ROOTCLING__
#pragma link C++ class RooDoubleCBFast+;
#pragma link C++ class RooBernsteinFast<2>+;
#pragma link C++ class RooParametricHist+;
#pragma link C++ class RooSpline1D+;
#pragma link C++ class ProcessNormalization+;
#endif

#include "figures.h"

#include <algorithm>
#include <cmath>
#include <iostream>

namespace bench {

bool Figures::print(bool verified) const {
  std::cout << text_ << R"(,"verified":)" << std::boolalpha << verified << "}\n";
  return verified;
}

double percentile(std::vector<double> values, double fraction) {
  std::ranges::sort(values);
  return values.at(static_cast<std::size_t>(std::ceil(fraction * static_cast<double>(values.size()))) - 1);
}

}  // namespace bench

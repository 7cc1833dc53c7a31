#include <mayfly/hosting.h>

#include "market.mayfly.h"
#include "rules.h"

int main(int argc, char** argv) { return mayfly::host(argc, argv, market::schema(), market::add_rules); }

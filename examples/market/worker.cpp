#include <mayfly/worker.h>

#include "pricing.h"

int main(int argc, char** argv) {
  return mayfly::work(argc, argv, market::schema(),
                      [](mayfly::Client& worker) { worker.scene().add_system<market::Pricing>(); });
}

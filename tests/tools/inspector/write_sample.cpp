// Usage: inspector-sample FILE. Writes the sample capture, for the tests of the page.
#include "sample.h"

int main(int count, char** arguments) {
  if (count != 2) return 2;
  const mayfly::test::Sample sample(arguments[1]);
}

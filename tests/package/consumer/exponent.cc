#include <iostream>

#include <tailwalk/client/estimate/run.hpp>
#include <tailwalk/client/source/source.hpp>

int main(int argc, char** argv) {
  const auto source = tailwalk::open_source(argc > 1 ? argv[1] : "-");
  std::cout << to_text(tailwalk::run_estimate(*source, {.seed = 1}));
}

#include <mayfly/client.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "market.mayfly.h"
#include "report.h"

namespace {

int fail(const std::string& message) {
  std::cerr << message << '\n';
  return 1;
}

// Only the response says that the change is on disk, so nothing is printed before it.
template <class Command>
int ask(mayfly::Client& client, const typename Command::Request& request, const char* done) {
  const mayfly::CommandResponse<Command> answer = client.ask<Command>(request);
  if (!answer.ok()) return fail(answer.message);
  std::cout << done << " offer " << answer.response.id.value << '\n';
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  mayfly::ClientOptions options;
  market::Terms terms;
  market::OfferId offer;

  CLI::App app{"Does one thing at the market, and leaves"};
  app.add_option("--url", options.url, "The server")->capture_default_str();
  app.add_option("--name", options.join_payload, "Who you are")->required();
  app.add_option("--capture", options.capture.file, "Records the visit in this file");
  app.require_subcommand(1);
  app.add_subcommand("show", "Prints your inventory, the offers and the price index");
  CLI::App* sell = app.add_subcommand("sell", "Posts an offer");
  sell->add_option("GOOD", terms.good)->required();
  sell->add_option("COUNT", terms.count)->required();
  sell->add_option("PRICE", terms.price, "For each one")->required();
  app.add_subcommand("cancel", "Takes your offer back")->add_option("OFFER", offer.id.value)->required();
  app.add_subcommand("buy", "Buys all of an offer")->add_option("OFFER", offer.id.value)->required();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  mayfly::Client client{market::schema(), options};
  const mayfly::Result<> joined = client.run_until([&] { return client.synchronized(); });
  if (!joined) return fail(joined.error().message);

  if (app.got_subcommand("sell")) return ask<market::Post>(client, terms, "posted");
  if (app.got_subcommand("cancel")) return ask<market::Cancel>(client, offer, "cancelled");
  if (app.got_subcommand("buy")) return ask<market::Buy>(client, offer, "bought");
  market::report(client.world(), std::cout);
}

#pragma once

#include <iostream>

#include "json/schema_files.h"
#include "shared.h"
#include "store/store_error.h"
#include "store/store_tools.h"

namespace mayfly::tool {

/// The subcommands of `mayfly store` and their arguments. Each subcommand throws on failure.
class StoreCommands {
 public:
  StoreCommands(CLI::App& app, Chosen& chosen)
      : chosen_(chosen), store_(*app.add_subcommand("store", "Work with a server's store")->require_subcommand(1)) {
    CLI::App& exporting = add("export", "Print a store as JSON, also while a server is using it", [this] { print(); });
    exporting.add_option("--room", room_, "The room whose world that is")
        ->needs(exporting.add_flag("--as-world", as_world_,
                                   "As a world file: only the loaded entities, and what the latest schema knows"));

    CLI::App& import = add("import", "Make a store from an export or a world file", [this] { fill(); });
    import.add_option("FILE", order_.source, "The JSON")->required();
    CLI::Option* schema =
        add_list(import, "--schema", files_.paths, "For a world file: a .proto file or a descriptor set");
    add_list(import, "-I,--imports", files_.import_directories, "A folder with files that the schema imports")
        ->needs(schema);
    import.add_option("--data-version", order_.data_version, "The game's, for a world file")
        ->transform(flags::whole_between(0, UINT32_MAX))
        ->needs(schema);

    add("backup", "Check a store and copy it, also while a server is using it",
        [this] { detail::back_up_store(order_.store, copy_); })
        .add_option("COPY", copy_, "The file to create")
        ->required()
        ->check(file_name);

    add("accept-loss", "Go on with a store that has lost its last commits",
        [this] { std::cerr << detail::accept_store_loss(order_.store.store) << '\n'; });
  }

 private:
  static std::string file_name(const std::string& text) { return text.empty() ? "expected the name of a file" : ""; }

  CLI::App& add(const std::string& name, const std::string& description, const std::function<void()>& work) {
    CLI::App& command = *store_.add_subcommand(name, description);
    command.add_option("STORE", order_.store.store, "The store's file, or its postgresql:// URL")
        ->required()
        ->check(file_name);
    flags::add_key(command, "--store-password", order_.store.password, "PostgreSQL's password");
    on_choice(command, chosen_, [work] {
      work();
      return 0;
    });
    return command;
  }

  void print() const {
    detail::export_store(order_.store, as_world_, std::cout, room_);
    if (!std::cout.flush()) throw detail::StoreError(ErrorCode::FileFailed, "cannot write the output");
  }

  void fill() {
    if (!files_.paths.empty()) {
      const auto model = detail::load_schema(files_);
      if (!model) throw detail::StoreError(model.error());
      order_.model = *model;
    }
    const std::size_t count = detail::import_store(order_);
    std::cerr << "imported " << count << (count == 1 ? " entity\n" : " entities\n");
  }

  Chosen& chosen_;
  CLI::App& store_;
  detail::ImportOptions order_;
  detail::SchemaFiles files_;
  std::string copy_;
  std::string room_;
  bool as_world_ = false;
};

}  // namespace mayfly::tool

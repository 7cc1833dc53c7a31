# Usage: mayfly store export STORE | jq --raw-output --slurpfile bots BOTS_OUTPUT --from-file audit.jq
# Fails unless the store has each player once, with the right coins, and each confirmed purchase once.
def total(figure): map(figure) | add // 0;
def doubled: group_by(.) | map(select(length > 1)[0]);

[.entities[].components["fleet.Wallet"] // empty
  | .items //= [] | .bought = (.receipts | length) | (.coins, .played, .won, .lost) |= (. // 0 | tonumber)] as $wallets
| [$wallets[].items[]] as $items
| ($items | INDEX(.)) as $is_held
| ([$bots[].bought // empty] | unique) as $confirmed
| [($wallets[] | select(.coins != 100 + 4 * .played + .won - .lost - 3 * .bought) | "\(.name) has the wrong coins"),
   ($wallets | select(total(.won) != total(.lost)) | "\(total(.won)) coins were won, and \(total(.lost)) lost"),
   ($wallets | select(total(.bought) != ($items | length)) | "\(total(.bought)) items were bought, and \($items | length) are held"),
   ($wallets | map(.name) | doubled[] | "\(.) has two wallets"),
   ($items | doubled[] | "the item \(.) is doubled"),
   ($confirmed[] | select($is_held[.] | not) | "the confirmed purchase \(.) is lost"),
   ($confirmed | select(length == 0) | "nothing was bought")]
| if length > 0 then map(. + "\n") | add | halt_error(1) else
    ($wallets | sort_by(.name | length, .)[] | "  \(.name): \(.coins) coins and \(.items | length) items after \(.played) matches"),
    "All \($wallets | length) players' coins add up. Each of \($confirmed | length) confirmed purchases is held by exactly one player."
  end

# Checks an export of the store against the payments in $bots.
[.entities[].components["roam.Wallet"] // empty] as $wallets
| ($wallets | map(.coins // 0 | tonumber) | add) as $coins
| ($wallets | map({key: .name, value: (.payments // 0 | tonumber)}) | from_entries) as $payments
| if ($wallets | length) != 112 or ($payments | length) != 112 then error("there are \($wallets | length) wallets")
  elif $coins != 112000 then error("there are \($coins) coins")
  elif any($bots[]; .payments > $payments[.name]) or ($bots | length) != ($bots | unique | length)
    then error("a confirmed payment is lost")
  else "The store has each of the 112 wallets once, their \($coins) coins, and all \($bots | length) confirmed payments."
  end

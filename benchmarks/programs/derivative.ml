type e = Number of int | Variable | Sum of e * e | Product of e * e

let plus a b = match (a, b) with Number 0, _ -> b | _, Number 0 -> a | _ -> Sum (a, b)

let times a b =
  match (a, b) with
  | Number 0, _ | _, Number 0 -> Number 0
  | Number 1, _ -> b
  | _, Number 1 -> a
  | _ -> Product (a, b)

let rec derive = function
  | Number _ -> Number 0
  | Variable -> Number 1
  | Sum (a, b) -> plus (derive a) (derive b)
  | Product (a, b) -> plus (times (derive a) b) (times a (derive b))

let rec size = function Sum (a, b) | Product (a, b) -> 1 + size a + size b | _ -> 1

let rec product n shift =
  if n = 0 then Number 1 else times (Sum (Variable, Number (n + shift))) (product (n - 1) shift)

let rec nth e n = if n = 0 then e else nth (derive e) (n - 1)

let rec repeat rounds total =
  if rounds = 0 then total else repeat (rounds - 1) (total + size (nth (product 9 rounds) 4))

let () = Printf.printf "%d\n" (repeat 4000 0)

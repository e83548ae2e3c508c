type tree = Leaf | Node of tree * int * tree

let rec wrap x modulus = if x < modulus then x else wrap (x - modulus) modulus

let rec insert tree (key : int) =
  match tree with
  | Leaf -> Node (Leaf, key, Leaf)
  | Node (left, own, right) ->
    if key < own then Node (insert left key, own, right)
    else if key > own then Node (left, own, insert right key)
    else tree

let rec has tree (key : int) =
  match tree with
  | Leaf -> false
  | Node (left, own, right) ->
    if key < own then has left key else if key > own then has right key else true

let rec run n key tree hits =
  if n = 0 then hits
  else
    let next = wrap ((key * 5) + 3) 262144 in
    run (n - 1) next (insert tree key) (if has tree (next + 1) then hits + 1 else hits)

let () = Printf.printf "%d\n" (run 400000 1 Leaf 0)

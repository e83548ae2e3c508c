(* leftist_heap.egg, line for line. *)
type heap = Empty | Node of int * int * heap * heap

let rank = function Empty -> 0 | Node (rank, _, _, _) -> rank

let node key a b =
  if rank a < rank b then Node (rank a + 1, key, b, a) else Node (rank b + 1, key, a, b)

let rec merge a b =
  match (a, b) with
  | Empty, heap | heap, Empty -> heap
  | Node (_, x, a_left, a_right), Node (_, y, b_left, b_right) ->
      if y < x then node y b_left (merge b_right a) else node x a_left (merge a_right b)

let rec wrap n = if n < 1000003 then n else wrap (n - 1000003)

let rec fill heap seed count =
  if count = 0 then heap
  else fill (merge heap (Node (1, seed, Empty, Empty))) (wrap ((seed * 5) + 1)) (count - 1)

let rec drain heap sum =
  match heap with
  | Empty -> sum
  | Node (_, key, left, right) -> drain (merge left right) (wrap ((sum * 3) + key))

let rec repeat rounds seed =
  if rounds = 0 then seed else repeat (rounds - 1) (drain (fill Empty seed 20000) 0)

let () = Printf.printf "%d\n" (repeat 100 1)

/* Prolog terms to and from the tagged data of values.py. */

:- module(holophrase_values, [encode/2, decode/2]).
:- use_module(library(janus)).
:- use_module(runtime).

%!  encode(+Term, -Data) is det.
encode(Term, Data) :-
    ( acyclic_term(Term) -> true ; throw(too_deep) ),
    copy_term_nat(Term, Copy),
    numbervars(Copy, 0, _, [functor_name('$holophrase_variable')]),
    encode(200, Copy, Data).

encode(_, '$holophrase_variable'(Number), variable-Number) :- !.
encode(_, Term, string-Term) :- string(Term), !.
encode(_, Term, Term) :- ( atom(Term) ; number(Term) ; Term == [] ; py_is_object(Term) ), !.
encode(_, Term, _) :- atomic(Term), !,  % a handle, such as a stream
    type_error(value_for_python, Term).
encode(Room, Term, -(dict, Name, Data)) :- is_dict(Term), !,
    dict_pairs(Term, Tag, Pairs),
    ( Tag = '$holophrase_variable'(_) -> Name = '_' ; must_be(atom, Tag), Name = Tag ),
    maplist(pair_list, Pairs, Lists),
    deeper(Room, Left),
    encode(Left, Lists, Data).
encode(Room, Term, Data) :-
    deeper(Room, Left),
    (   Term = [_|_]
    ->  items(Term, Left, Items, Tail),
        ( Tail == [] -> Data = Items ; encode(Left, Tail, End), Data = -(dotted, Items, End) )
    ;   compound_name_arguments(Term, Name, Arguments),
        maplist(encode(Left), Arguments, Items),
        Data = -(compound, Name, Items)
    ).

items([Term|Terms], Room, [Data|Items], Tail) :- !,
    encode(Room, Term, Data),
    items(Terms, Room, Items, Tail).
items(Tail, _, [], Tail).

pair_list(Key-Value, [Key, Value]).

%!  decode(+Data, -Term) is det.
decode(Data, Term) :- decode(_, Data, Term).

decode(Variables, variable-Number, Term) :- !, memberchk(Number-Term, Variables).
decode(_, string-Text, Term) :- !, atom_string(Text, Term).
decode(Variables, -(compound, Name, Items), Term) :- !,
    decode(Variables, Items, Arguments),
    compound_name_arguments(Term, Name, Arguments).
decode(Variables, -(dict, Name, Items), Term) :- !,
    decode(Variables, Items, Lists),
    maplist(pair_list, Pairs, Lists),
    ( Name == '_' -> true ; Tag = Name ),
    dict_pairs(Term, Tag, Pairs).
decode(Variables, -(dotted, Items, End), Term) :- !,
    decode(Variables, [End|Items], [Tail|Front]),
    append(Front, Tail, Term).
decode(Variables, Items, Terms) :- is_list(Items), !, maplist(decode(Variables), Items, Terms).
decode(_, Term, Term).

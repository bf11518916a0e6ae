/* Unification and set matching for the engine.

A term arrives as a code: an atom is an integer from 0, a variable an integer below 0, a list a
list, and a list with a tail is Items-Tail. Codes become Prolog's own variables and lists.
*/

:- module(holophrase_seam, []).
:- use_module(runtime).
:- set_prolog_flag(optimise, true).

%!  solve(+Problem, +After, -Solution) is semidet.
%   Gives each pattern an element of its own. Solutions are ordered by the places of the elements
%   that they take, and this is the first beyond After; [] is before them all.
solve(-(Patterns, Codes, Count, Known, Links, Room), After, Places-Values) :-
    functor(Variables, variables, Count),
    assume(Known, Variables),
    elements(Codes, 0, Variables, Elements),
    assign(Patterns, Elements, After, Variables, Links, Places),
    sort(Known, Sorted),
    unknowns(Count, Sorted, Variables, Unknowns),
    values(Unknowns, Room, Values).

assume([], _).
assume([Variable-Code|Known], Variables) :-
    term(Variable, Variables, Term),
    match(Code, Term, Variables, []),
    assume(Known, Variables).

elements([], _, _, []).
elements([Code|Codes], Place, Variables, [Place-Term|Elements]) :-
    term(Code, Variables, Term),
    Next is Place + 1,
    elements(Codes, Next, Variables, Elements).

assign([], _, [], _, _, []).
assign([Pattern|Patterns], Elements, After, Variables, Links, [Place|Places]) :-
    select(Place-Term, Elements, Others),
    beyond(After, Place, Rest),
    match(Pattern, Term, Variables, Links),
    assign(Patterns, Others, Rest, Variables, Links, Places).

beyond([], _, []).
beyond([Last|After], Place, Rest) :-
    (   Place > Last
    ->  Rest = []
    ;   Place =:= Last, After \== [], Rest = After
    ).

% A link counts only for an atom that is written in the pattern, not for one behind a variable.
match(Code, Term, Variables, Links) :-
    (   ( Links == [] ; var(Term) ; integer(Code), Code < 0 )
    ->  term(Code, Variables, Pattern),
        unify_with_occurs_check(Pattern, Term)
    ;   integer(Code)
    ->  ( Code == Term -> true ; memberchk(Code-Term, Links) )
    ;   Code = Items-Tail
    ->  append(Items, Tail, Open),
        match(Open, Term, Variables, Links)
    ;   Code = [First|Rest]
    ->  Term = [Head|Others],
        match(First, Head, Variables, Links),
        match(Rest, Others, Variables, Links)
    ;   Term == []
    ).

term([], _, []) :- !.
term([Code|Codes], Variables, [Term|Terms]) :- !,
    term(Code, Variables, Term),
    term(Codes, Variables, Terms).
term(Items-Tail, Variables, Term) :- !,
    append(Items, Tail, Open),
    term(Open, Variables, Term).
term(Code, Variables, Term) :-
    (   Code < 0
    ->  Index is -Code, arg(Index, Variables, Term)
    ;   Term = Code
    ).

% Free variables are bound to their own codes. The last goes first, so that of two that were made
% equal, the element's variable names the pattern's, as it does in Python.
unknowns(0, _, _, []) :- !.
unknowns(Index, Known, Variables, Unknowns) :-
    Code is -Index,
    Next is Index - 1,
    arg(Index, Variables, Term),
    (   Known = [Code-_|Others]
    ->  Unknowns = Rest
    ;   Others = Known,
        ( var(Term) -> Term = Code, Unknowns = Rest ; Unknowns = [Code-Term|Rest] )
    ),
    unknowns(Next, Others, Variables, Rest).

values([], _, []).
values([Variable-Term|Unknowns], Room, [Variable-Code|Values]) :-
    code(Term, Room, Code),
    values(Unknowns, Room, Values).

code(Term, Room, Code) :-
    (   Term = [_|_]
    ->  deeper(Room, Left),
        codes(Term, Left, Items, Tail),
        ( Tail == [] -> Code = Items ; Code = Items-Tail )
    ;   Code = Term
    ).

codes([Term|Terms], Room, [Code|Codes], Tail) :- !,
    code(Term, Room, Code),
    codes(Terms, Room, Codes, Tail).
codes(Tail, _, [], Tail).

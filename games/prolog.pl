/* Loads a user's file into a module of its own, and calls the predicates in it. */

:- module(holophrase_world, []).
:- use_module('../fcg/logic/prolog/runtime').
:- use_module('../fcg/logic/prolog/values').

:- thread_local loading/0, problem/1.
:- multifile user:message_hook/3.

% Prolog prints what is wrong with a file and loads the rest, which would give wrong answers.
user:message_hook(Message, Kind, _) :-
    loading,
    memberchk(Kind, [error, warning]),
    (   ( Kind == error ; grave(Message) )
    ->  located(Message, Text),
        assertz(problem(Text))
    ;   true
    ).

grave(io_warning(_, _)).
grave(goal_failed(_, _)).
grave(init_goal(_, _, _)).
grave(initialization_failure(_, _)).

located(Message, Located) :-
    message_text(Message, Text),
    (   Message \= error(syntax_error(_), _), source_location(File, Line)
    ->  format(string(Located), "~w:~w: ~w", [File, Line, Text])
    ;   Located = Text
    ).

load(Module, File, Errors-Predicates) :-
    retractall(problem(_)),
    setup_call_cleanup(
        assertz(loading),
        load_files(Module:File, [encoding(utf8)]),
        retractall(loading)),
    findall(Text, problem(Text), Errors),
    findall(-(Name, Arity, Modes),
            (own(Module, Name, Arity), modes(Module, Name, Arity, Modes)),
            Found),
    sort(Found, Predicates).

% Built-in and library predicates are left out, so that a meaning cannot name shell/1.
own(Module, Name, Arity) :-
    current_predicate(Module:Name/Arity),
    atom(Name),
    \+ sub_atom(Name, 0, _, _, $),
    Name/Arity \== primitive_mode/1,
    functor(Head, Name, Arity),
    predicate_property(Module:Head, implementation_module(Home)),
    module_property(Home, class(user)).

modes(Module, Name, Arity, Modes) :-
    functor(Head, Name, Arity),
    predicate_property(Module:Head, implementation_module(Home)),
    findall(Places,
            (   current_predicate(Home:primitive_mode/1),
                Home:primitive_mode(Head),
                Head =.. [_|Signs],
                findall(Place, (nth0(Place, Signs, Sign), Sign == (+)), Places)
            ),
            Modes).

solve(Module, Name, Arity, Known, Limit, Rows) :-
    length(Arguments, Arity),
    maplist(give(Arguments), Known),
    include(var, Arguments, Unknown),
    Goal =.. [Name|Arguments],
    ( Unknown == [] -> Call = once(Module:Goal) ; Call = Module:Goal ),
    call_with_inference_limit(findall(Unknown, Call, Found), Limit, Outcome),
    (   Outcome == inference_limit_exceeded
    ->  throw(format("it did not finish within ~D inferences", [Limit]))
    ;   maplist(encode, Found, Rows)
    ),
    % A dict without a tag is not ground, but no variable is left of it in the rows.
    (   \+ ground(Found), sub_term(variable-_, Rows)
    ->  throw(format("it leaves an argument unbound; say which it needs with primitive_mode/1", []))
    ;   true
    ).

give(Arguments, Place-Data) :-
    nth0(Place, Arguments, Argument),
    decode(Data, Argument).

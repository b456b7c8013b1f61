"""rejax's PPO and DQN on gymnax's CartPole, and gymnax's worlds alone, with vmap over runs."""

import math
from typing import Any

import gymnax
import jax
import jax.numpy as jnp
import optax
import rejax
from rejax.evaluate import evaluate
from work import Job, Settings

Array = Any
WORLDS = {"cartpole-steps": "CartPole-v1", "acrobot-steps": "Acrobot-v1"}


def ppo(settings: Settings) -> Any:
    return rejax.PPO.create(
        env="CartPole-v1",
        agent_kwargs={
            "hidden_layer_sizes": settings["ppo.hidden"],
            "activation": settings["ppo.activation"],
        },
        total_timesteps=settings["ppo.steps"],
        eval_freq=settings["ppo.steps"],
        num_envs=settings["ppo.envs"],
        num_steps=settings["ppo.horizon"],
        num_epochs=settings["ppo.epochs"],
        num_minibatches=settings["ppo.minibatches"],
        learning_rate=settings["ppo.rate"],
        gamma=settings["discount"],
        gae_lambda=settings["ppo.gae_lambda"],
        clip_eps=settings["ppo.ratio_clip"],
        ent_coef=settings["ppo.entropy"],
        vf_coef=settings["ppo.value_weight"],
        max_grad_norm=settings["ppo.gradient_clip"],
    )


def dqn(settings: Settings) -> Any:
    """Its net is always 64 by 64, and its exploration falls linearly."""
    fall = math.log(settings["dqn.exploration_floor"]) / math.log(settings["dqn.exploration_decay"])
    updates = settings["dqn.steps"] // settings["dqn.envs"]
    return rejax.DQN.create(
        env="CartPole-v1",
        agent_kwargs={"activation": settings["dqn.activation"]},
        total_timesteps=settings["dqn.steps"],
        eval_freq=settings["dqn.steps"],
        num_envs=settings["dqn.envs"],
        batch_size=settings["dqn.batch"],
        buffer_size=min(settings["dqn.ring"], settings["dqn.steps"]),
        fill_buffer=settings["dqn.batch"],
        target_update_freq=settings["dqn.target_period"] * settings["dqn.envs"],
        polyak=0.0,
        ddqn=False,
        learning_rate=optax.linear_schedule(settings["dqn.rate"], 0, updates),
        gamma=settings["discount"],
        eps_end=settings["dqn.exploration_floor"],
        exploration_fraction=fall / settings["dqn.exploration_decays"],
    )


def learner(settings: Settings, method: str, runs: int) -> Job:
    algorithm = (ppo if method == "ppo" else dqn)(settings)
    # Its evaluations are no part of training.
    silent = algorithm.replace(eval_callback=lambda *_: (), skip_initial_evaluation=True)
    keys = jax.random.split(jax.random.PRNGKey(1), runs)
    train = jax.jit(jax.vmap(lambda key: silent.train(key)[0]))

    def median_return(states: Any) -> float:
        def play(state: Any, key: Array) -> Array:
            def act(observation: Array, own: Array) -> Array:
                if method == "dqn":
                    return algorithm.make_act(state)(observation, own)
                weights = state.actor_ts.params
                return algorithm.actor.apply(
                    weights, observation[None], method="_action_dist"
                ).mode()[0]

            return evaluate(act, key, algorithm.env, algorithm.env_params, 64, 500)[1].mean()

        return float(jnp.median(jax.vmap(play)(states, keys)))

    return Job(
        runs * settings[f"{method}.steps"],
        lambda: jax.block_until_ready(train(keys)),
        median_return,
    )


def random_play(work: str, instances: int, steps: int) -> Job:
    env, parameters = gymnax.make(WORLDS[work])
    reset, move = jax.vmap(env.reset, (0, None)), jax.vmap(env.step, (0, 0, 0, None))

    def step(carry: Any, key: Array) -> tuple[Any, None]:
        states, rewards = carry
        first, second = jax.random.split(key)
        actions = jnp.floor(env.num_actions * jax.random.uniform(first, (instances,))).astype(int)
        _, states, reward, _, _ = move(
            jax.random.split(second, instances), states, actions, parameters
        )
        return (states, rewards + reward), None

    @jax.jit
    def play(key: Array) -> Any:
        states = reset(jax.random.split(key, instances), parameters)[1]
        return jax.lax.scan(step, (states, jnp.zeros(instances)), jax.random.split(key, steps))[0]

    return Job(instances * steps, lambda: jax.block_until_ready(play(jax.random.PRNGKey(0))))
